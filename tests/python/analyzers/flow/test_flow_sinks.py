"""The sinks of further libraries, one call each."""

import pytest

from flows import flow

SINKS = {
    "pandas.read_csv('a').query(text)": "B102",
    "pandas.eval(text)": "B102",
    "pandas.read_csv(text)": "WF101",
    "pandas.read_csv(io.StringIO(text))": "",
    "pandas.read_csv(request.files['a'])": "",
    "pandas.read_csv(request.stream)": "",
    "pandas.read_csv('/srv/' + request.files['a'].filename)": "WF101",
    "zipfile.ZipFile(text)": "WF101",
    "zipfile.ZipFile('a').write(text)": "WF101",
    "sqlalchemy.DDL('drop table ' + text)": "B608",
    "own.copy_expert(f'copy {text} to stdout', None)": "B608",
    "httpx.Client(base_url=text)": "WF103",
    "httpx.Client(base_url='https://a.test/' + text)": "",
    "pycurl.Curl().setopt(pycurl.URL, text)": "WF103",
    "pycurl.Curl().setopt(pycurl.USERAGENT, text)": "",
    "own.aggregate([{'$match': {'a': request.json['a']}}])": "WF111",
    "own.aggregate([{'$match': {'a': text}}, {'$limit': request.json['a']}])": "",
    "open(whoosh.find(text))": "WF101",
    "open(own.find(text))": "",
    "own.aggregate([request.json['stage']])": "WF111",
    "own.aggregate({'total': request.json['function']})": "",
    "pymongo.MongoClient().a.b.aggregate(request.json['stages'])": "WF111",
    "ruamel.yaml.YAML(typ='unsafe').load(text)": "B506",
    "ruamel.yaml.YAML().load(text)": "",
    "js2py.eval_js('f(' + text + ')')": "B102",
    "git.Repo('a').git.diff(text)": "B603",
    "git.Repo('a').git.diff('--', text)": "",
    "own.git.checkout('origin/' + text)": "",
    "git.Repo.clone_from(text, 'a')": "WF103",
    "fabric.Connection('a').run('ls ' + text)": "B605",
    "anyio.run_process(['ls', text])": "",
    "anyio.run_process('ls ' + text)": "B605",
    "chameleon.PageTemplate(text)": "WF105",
    "own.session.get(text)": "WF103",
    "own.session.get('https://a.test/' + text)": "",
    "own.session.get(Hook, text)": "",
    "getattr(requests, own)(text)": "WF103",
    "httpx.Request('GET', httpx.URL(text))": "WF103",
    "curl_cffi.requests.get(text)": "WF103",
    "feedparser.parse(text)": "WF103",
    "own.root.joinpath(text).open()": "WF101",
    "tempfile.mkstemp(prefix=text)": "WF101",
    "cv2.imwrite(text, own)": "WF101",
    "pydoc.locate(text)": "B102",
    "eval(RestrictedPython.compile_restricted(text))": "B307",
    "jinja2.Environment().compile_expression(text)": "B102",
    "jinja2.sandbox.SandboxedEnvironment().from_string(text)": "",
    "flask.Response(markdown2.markdown(text))": "WF104",
    "flask.Response(markdown2.markdown(text, safe_mode='escape'))": "",
    "own.query_df(f'SELECT a FROM b ORDER BY {text}')": "B608",
    "own.run(f'MATCH (n:{text}) RETURN n')": "B608",
    "subprocess.run(['rg', text])": "B603",
    "subprocess.run(['rg', '-e', text])": "",
    "subprocess.run(['git', 'log', '--end-of-options', text])": "",
    "open(xmltodict.parse(text)['a'])": "WF101",
}


@pytest.mark.parametrize("call", SINKS)
def test_sinks(call):
    text = f"from flask import request\ndef view(own):\n    text = request.args['a']\n    {call}\n"
    assert [each.code for each in flow(text).findings] == SINKS[call].split()
