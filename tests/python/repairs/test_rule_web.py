"""Repairs for HTML and templates. The programs are run in their frameworks, before and after."""

import json
import re

import html5lib
import pytest

from repairing import FIXER, before_and_after, check, declines, fixed, offers
from web_apps import application, repaired
from wellform.core.fixes import Safety
from wellform.core.text import Snapshot, apply_edits

ATTACK = "<i>"


@pytest.mark.parametrize(
    ("framework", "body"),
    [
        ("flask", 'return f"<b>{name}</b>"'),
        ("flask", 'return "<b>" + name + "</b>"'),
        ("flask", 'return "<%s>%s</b>" % ("b", name)'),
        ("flask", 'return "<b>{n}</b>".format(n=name), 200'),
        ("flask", 'form = "<b>%s</b>"\nreturn make_response(form % name)'),
        ("flask", 'return "<b>NAME</b>".replace("NAME", name)'),
        ("flask", 'page = "<b>"\npage += name\nreturn page + "</b>"'),
        ("flask", 'parts = ["<b>"]\nparts.append(f"{name}</b>")\nreturn "".join(parts)'),
        ("flask", 'def bold(text):\n    return f"<b>{text}</b>"\nreturn f"{bold(name)}"'),
        (
            "flask",
            "try:\n    raise ValueError(name)\n"
            'except ValueError as error:\n    return f"<b>{error}</b>"',
        ),
        ("quart", 'return f"<b>{name}</b>"'),
        ("django", 'page = "<b>" + name + "</b>"\nreturn HttpResponse(mark_safe(page))'),
        (
            "django",
            "from django.utils.html import format_html\n"
            'return HttpResponse(format_html(f"<b>{name}</b>"))',
        ),
        ("flask", 'html = "<b>" + name\nreturn html + f"</b>{name[:0]}"'),
        ("fastapi", 'return HTMLResponse(f"<b>{name}</b>")'),
        ("aiohttp", 'return web.Response(text=f"<b>{name}</b>", content_type="text/html")'),
        ("tornado", 'self.write("<b>")\nself.write(name)\nself.write("</b>")'),
    ],
)
def test_only_the_value_is_escaped(framework, body):
    answers = repaired(framework, body)
    assert [each.text for each in answers("Zoë")] == ["<b>Zoë</b>"] * 2
    assert [each.text for each in answers(ATTACK)] == ["<b><i></b>", "<b>&lt;i&gt;</b>"]


def test_a_string_with_other_uses_is_escaped_only_in_the_page():
    body = 'line = "echo " + name\nreturn f"<b>{line}</b>", {"Length": len(line)}'
    _, after = repaired("flask", body)(ATTACK)
    assert (after.text, after.headers["length"]) == ("<b>echo &lt;i&gt;</b>", "8")


@pytest.mark.parametrize(
    ("framework", "body"),
    [
        ("flask", 'return "<p>%s</p>" % name.replace("|", "<br>")'),
        ("flask", 'lines = name.replace("|", "<br>")\nreturn f"<p>{lines}</p>"'),
        ("django", 'return HttpResponse("<p>" + name.replace("|", "<br>") + "</p>")'),
    ],
)
def test_markup_that_the_program_puts_into_the_value_stays(framework, body):
    assert repaired(framework, body)("a|<i>")[1].text == "<p>a<br>&lt;i&gt;</p>"


def test_an_attribute_gets_quotes():
    answers = repaired("flask", 'return f"<input value={name}>"')

    def attributes(name):
        return [html5lib.parseFragment(each.text)[0].attrib for each in answers(name)]

    assert attributes("a") == [{"value": "a"}] * 2
    assert attributes("a onfocus=b") == [{"value": "a", "onfocus": "b"}, {"value": "a onfocus=b"}]


@pytest.mark.parametrize("framework", ["flask", "django"])
def test_a_string_in_a_script_stays_one_string(framework):
    page = """f'<script>go("{name}")</script>'"""
    answers = repaired(
        framework, f"return {page if framework == 'flask' else f'HttpResponse({page})'}"
    )
    assert [each.text for each in answers("a")] == ['<script>go("a")</script>'] * 2
    attack = '");</script><i>'
    before, after = (html5lib.parseFragment(each.text) for each in answers(attack))
    assert (len(before), len(after)) == (2, 1)
    assert json.loads(re.fullmatch(r"go\((.*)\)", after[0].text)[1]) == attack


@pytest.mark.parametrize(
    ("framework", "body", "kind"),
    [
        ("flask", "return name.encode()", "text/plain"),
        ("flask", "return json.dumps({'a': name}), 201", "application/json"),
        ("flask", "return make_response(json.dumps([name]), 201)", "application/json"),
        (
            "flask",
            "try:\n    import ujson as json\nexcept ImportError:\n    import json\n"
            "return Response(json.dumps([name]))",
            "application/json",
        ),
        ("django", "return HttpResponse(name.split(), status=400)", "text/plain"),
        ("tornado", "self.write(json.dumps([name]))", "application/json"),
    ],
)
def test_a_body_without_markup_is_sent_as_what_it_is(framework, body, kind):
    before, after = repaired(framework, body, "import json")(ATTACK)
    assert before[:2] == after[:2]
    types = [each.headers["content-type"].partition(";")[0] for each in (before, after)]
    assert types == ["text/html", kind]


@pytest.mark.parametrize(
    ("framework", "body"),
    [
        ("flask", "return f'<script>go({name})</script>'"),
        ("flask", "return f'<a href=\"{name}\">'"),
        ("flask", "return f'<a href={name}>'"),
        ("flask", "return f'<a onclick=\"go({name})\">'"),
        ("flask", "return '<script>' + f'{name};' + '</script>'"),
        ("flask", "return f'<div>{markdown.markdown(name)}</div>'"),
        ("flask", "return jinja2.Template('<b>{{ a }}</b>').render(a=name)"),
        ("django", "return mark_safe(json.dumps([name]))"),
    ],
)
def test_escaping_is_not_applied_where_it_is_not_enough_or_too_much(framework, body):
    text = application(framework, body, "import json, jinja2, markdown")
    assert fixed(text) == text


def test_django_escapes_with_its_own_function():
    check("""
          from django.http import HttpResponse
        + from django.utils.html import escape

          def view(request):
              name = request.GET["name"]
        -     return HttpResponse(f"<p>{name}</p>")
        +     return HttpResponse(f"<p>{escape(name)}</p>")
    """)


@pytest.mark.parametrize(
    "start",
    [
        "from django.utils.safestring import mark_safe as safe",
        "from markupsafe import Markup as safe",
    ],
)
def test_marked_text_stays_and_its_values_are_escaped(start):
    text = f"{start}\ndef show(a, b):\n    return safe(f'<p class=\"{{a}}\">{{{{x}}}} {{b}}</p>')\n"
    old, new = before_and_after(text)
    assert old.show("c", 1) == new.show("c", 1) == '<p class="c">{x} 1</p>'
    assert new.show("c", "<i>") == '<p class="c">{x} &lt;i&gt;</p>'
    assert hasattr(new.show("c", 1), "__html__")


@pytest.mark.parametrize("text", ["f'<script>{a}</script>'", "f'<ul>{rows}</ul>'", "a"])
def test_format_html_declines(text):
    start = "from django.utils.safestring import mark_safe\nrows = '<li>' + b\n"
    declines(f"{start}mark_safe({text})\n")


@pytest.mark.parametrize(
    ("framework", "body"),
    [
        ("flask", 'return render_template_string(f"<b>{name}</b>")'),
        ("flask", 'return render_template_string("<{{ name }}>%s</b>" % name, name="b")'),
        ("flask", "return render_template_string(f\"<b>{request.args['name']}</b>\")"),
        (
            "flask",
            'page = "<b>"\nif name:\n    page += name + "</b>"\n'
            "return render_template_string(page)",
        ),
        ("flask", 'page = jinja2.Template("<b>" + name + "</b>")\nreturn page.render()'),
        ("flask", 'return jinja2.Environment().from_string(f"<b>{name}</b>").render()'),
        ("django", 'return HttpResponse(Template(f"<b>{name}</b>").render(Context()))'),
        (
            "django",
            'page = Template("<{{ tag }}>%s</b>" % name)\n'
            'return HttpResponse(page.render(Context({"tag": "b"})))',
        ),
    ],
)
def test_a_template_gets_the_value_as_a_variable(framework, body):
    answers = repaired(framework, body, "import jinja2")
    assert [each.text for each in answers("a")] == ["<b>a</b>"] * 2
    assert [each.text for each in answers("{{ 7 }}")] == ["<b>7</b>", "<b>{{ 7 }}</b>"]
    assert [each.text for each in answers(ATTACK)] == ["<b><i></b>", "<b>&lt;i&gt;</b>"]


def test_a_variable_that_may_not_be_enough_waits_for_you():
    [fix] = offers(application("flask", "return render_template_string(name)"))
    assert fix.safety == Safety.MANUAL


def test_a_variable_that_would_still_be_run_as_a_script_is_not_offered():
    body = "return render_template_string(f'<script>go({name})</script>')"
    assert not offers(application("flask", body))


@pytest.mark.parametrize(
    "body",
    [
        'page = f"<b>{name}</b>"\nname = "other"',
        'page = f"<b>{name}</b>"\nlen(page)',
        'page = ""\nfor each in [name]:\n    page += "<b>" + each + "</b>"',
        'page = "none"\nif name:\n    who = name\n    page = f"<b>{who}</b>"',
        'def html(who):\n    return "<b>%s</b>" % who\npage = html(name)',
    ],
)
def test_a_value_that_cannot_be_passed_is_escaped_in_its_place(body):
    answers = repaired("flask", f"{body}\nreturn render_template_string(page)")
    for name in ("a", ""):
        before, after = answers(name)
        assert before[:2] == after[:2]
    shown = [html5lib.parseFragment(each.text)[0].text for each in answers("{{ 7 }}<i>")]
    assert shown == ["7", "{{ 7 }}<i>"]


def test_a_value_in_a_templates_tag_is_left_alone():
    declines(application("flask", 'return render_template_string("{{ %s }}" % name)'))


def test_what_the_data_only_looks_up_keeps_its_markup():
    body = 'return f"<b>{name}</b>{PAGES.get(name)}"'
    answers = repaired("flask", body, "PAGES = dict(a=chr(60) + 'hr>')")
    assert [each.text for each in answers("a")] == ["<b>a</b><hr>"] * 2


def test_json_in_a_script_cannot_end_it():
    body = 'return f"<script>go({json.dumps([name])})</script>"'
    answers = repaired("flask", body, "import json")
    assert [each.text for each in answers("a")] == ['<script>go(["a"])</script>'] * 2
    assert [len(html5lib.parseFragment(each.text)) for each in answers("</script><i>")] == [2, 1]


def test_mark_safe_is_no_longer_imported_once_it_is_replaced():
    text = """from django.utils.safestring import mark_safe
def badge(request):
    return mark_safe(f"<b>{request.GET['label']}</b>")
"""
    edits = FIXER.fix_all(Snapshot(text), unsafe=True, tidy=True).edits
    assert "mark_safe" not in apply_edits(text, edits)
