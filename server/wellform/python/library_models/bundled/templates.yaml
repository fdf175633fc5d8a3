# Template engines, MarkupSafe, and what escapes or cleans HTML.
- code: html.escape() cgi.escape() xml.sax.saxutils.escape()
  function: markup.escape
- sanitizer: xml.sax.saxutils.quoteattr()
  arguments: <first>
  replaces: {"&": "&amp;", <: "&lt;", ">": "&gt;", '"': "&quot;"}
  quotes: '"'
- sanitizer: jinja2.utils.htmlsafe_json_dumps()
  arguments: [0, obj]
  replaces: {'\': '\\', '"': '\"', "\n": '\n', "\r": '\r', <: '\u003c', ">": '\u003e', "&": '\u0026',
    "'": '\u0027'}
  quotes: '"'
- sanitizer: bleach.clean() nh3.clean() {bleach,bleach.sanitizer,nh3}.Cleaner().clean()
  arguments: <first>
  rules-out: active-markup
- code: nh3.clean_text() tornado.escape.xhtml_escape() django.utils.html.{escape,conditional_escape}()
    django.template.defaultfilters.{escape,force_escape}()
  function: markup.escape_all
- alias: flask.Markup jinja2.Markup
  same-as: markupsafe.Markup
- alias: flask.escape jinja2.escape markupsafe.Markup.escape
  same-as: markupsafe.escape
- sink: markupsafe.Markup()
  kind: markup
- code: markupsafe.Markup()
  function: markup.as_markup
- code: markupsafe.{escape,escape_silent}()
  function: markup.escape_as_markup
- code: markupsafe.Markup().{format,join,__add__,__mod__}()
  function: markup.filled
- code: markupsafe.Markup().{unescape,striptags}()
  function: markup.as_text
- sink: jinja2.Template() jinja2.Environment().from_string() *.jinja_env.from_string()
    mako.template.Template() tornado.template.Template()
  kind: template
  arguments: [0, source, text, template_string]
  example: jinja2.Environment
- code: jinja2.{Template,Environment}() jinja2.Environment().{from_string,get_template}()
  function: markup.environment
- code: jinja2.Environment().render()
  function: markup.render
- code: mako.*.render() markdown.markdown()
  function: markup.render_unescaped
  example: mako.template
