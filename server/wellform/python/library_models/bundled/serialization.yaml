# Loaders that can run code: pickle and its relatives, and PyYAML.
- sink: marshal.{load,loads}() {pickle,_pickle,cPickle,dill}.{load,loads,Unpickler}()
    jsonpickle.{decode,loads}() cloudpickle.{load,loads}() joblib.load() pandas.read_pickle()
  kind: deserialization
- sink: numpy.load()
  kind: deserialization
  when: {argument: [2, allow_pickle], is: true}
- sink: torch.load()
  kind: deserialization
  unless: {argument: weights_only, is: true}
- misuse: _pickle.{load,loads}() cloudpickle.{load,loads}()
  kind: unsafe-pickle
  unless: {argument: [0, file], is: constant}
- propagator: cloudpickle.{load,loads}() {pickle,_pickle,cPickle,dill}.{load,loads,Unpickler}()
  arguments: <first>
  as: part
- code: marshal.dumps() {pickle,_pickle,cPickle,dill,cloudpickle}.dumps()
  function: documents.pickled
- code: yaml.{load,load_all}()
  function: documents.load_yaml
- sink: yaml.{unsafe_load,unsafe_load_all,full_load,full_load_all}()
  kind: yaml
- misuse: yaml.{unsafe_load,unsafe_load_all}()
  kind: unsafe-yaml
- code: ruamel.yaml.{load,load_all}()
  function: documents.load_yaml
- code: ruamel.yaml.YAML()
  function: documents.yaml_object
- code: ruamel.yaml.YAML().{load,load_all}()
  function: documents.load_with_object
- propagator: "{yaml,ruamel.yaml}.{load,load_all,safe_load,safe_load_all}() {toml,tomllib}.{load,loads}()
    xmltodict.parse() msgpack.{loads,unpackb}() ruamel.yaml.YAML().{load,load_all}()"
  arguments: <first>
  as: parsed

# The standard library's XML parsers, lxml and elementpath. Every element goes by one name.
- alias: xml.etree.cElementTree
  same-as: xml.etree.ElementTree
- alias: xml.etree.ElementTree.fromstring().getroot() {xml,lxml}.*.{Element,ElementTree}()
  same-as: xml.etree.ElementTree.fromstring()
  example: xml.etree.ElementTree.fromstring("<a/>"), lxml.etree.fromstring("<a/>")
- propagator: xml.etree.ElementTree.fromstring().getroot()
  arguments: <self>
- code: lxml.etree.{XMLParser,XMLPullParser}() lxml.objectify.makeparser()
  function: documents.lxml_parser
- code: "*.setFeature()"
  function: documents.set_feature
  example: xml.sax.make_parser()
- sink: xmltodict.parse()
  kind: xml
  when: {argument: disable_entities, is: false}
- sink: libxml2.parseDoc()
  kind: xml
- propagator: jmespath.search()
  arguments: [1, data]
  as: part
- propagator: xml.sax.make_parser().set{Content,Error}Handler()
  arguments: []
- code: lxml.{etree,objectify}.{parse,fromstring,XML}() lxml.etree.{iterparse,fromstringlist}()
    xml.etree.ElementTree.{parse,fromstring,XML,iterparse}() xml.sax.{parse,parseString}()
    xml.dom.{minidom,pulldom}.{parse,parseString}() xml.sax.make_parser().{parse,feed}()
  function: documents.parse_xml
- code: defusedxml.*.{parse,fromstring,parseString,XML}() lxml.html.{parse,fromstring}()
  function: documents.element
  example: defusedxml.ElementTree, defusedxml.minidom
- code: xml.etree.ElementTree.fromstring().{find,findall}() *.{xpath,iterfind,findtext}()
  function: documents.search
- sink: "*.findall()"
  kind: xpath
  when: {argument: [0, path], starts-with: [., /]}
  example: lxml.etree.fromstring("<a/>")
- sink: lxml.etree.{XPath,ETXPath}() *.xpathEval()
  kind: xpath
  arguments: [0, path]
  example: lxml.etree.XPath("a"), lxml.etree.ETXPath(path="a")
- sink: elementpath.{select,iter_select}()
  kind: xpath
  arguments: [1, path]
- sink: "*.find_element{,s}()"
  kind: xpath
  arguments: [1, value]
  when: {argument: [0, by], named: [.XPATH, xpath]}
  example: selenium.webdriver.Remote
- sink: lxml.etree.XSLT()
  kind: template

# Schemas that make an object of parsed data.
- code: "*.{model_validate,model_validate_json,parse_obj,parse_raw}()"
  function: forms.modelled
  example: pydantic.BaseModel
- code: pydantic.BaseModel().__getattribute__()
  function: validators.field_of_model
- code: pydantic.BaseModel.{model_construct,construct}()
  function: validators.unvalidated
- propagator: google.protobuf.json_format.{Parse,ParseDict}()
  arguments: [0, text, js_dict]
  into: [1, message]
- code: marshmallow.*.{load,loads}()
  function: forms.loaded
  example: marshmallow.Schema
- alias: marshmallow.*.{Int,Integer,Float,Decimal,Bool,Boolean,UUID,Date,DateTime,Enum}()
  same-as: django.forms.IntegerField()
  example: marshmallow.fields
