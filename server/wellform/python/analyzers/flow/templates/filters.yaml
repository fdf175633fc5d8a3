# What the filters of Jinja and Django do to data. `filters.py` has a function for each key.
safe: safe safeseq
escape: e escape escapeseq
force_escape: forceescape force_escape
# These put tags around text, which they escape if the template does.
decorate: linebreaks linebreaksbr linenumbers urlize urlizetrunc unordered_list
harmless: abs count date divisibleby filesizeformat float floatformat get_digit int intcomma intword
  length length_is naturalday naturaltime pluralize round sum time timesince timeuntil
  wordcount xmlattr yesno
same: addslashes batch capfirst capitalize center dictsort dictsortreversed indent iriencode list ljust lower
  make_list reject rejectattr reverse rjust select selectattr slice sort string stringformat title
  truncate truncatechars truncatechars_html truncatewords truncatewords_html unique upper wordwrap
element: <element> first last max min random
plain: cut groupby map pprint striptags
default: d default default_if_none
concatenate: add
formatted: format
attribute: attr
# Rows describe these, as functions or as methods of a string.
like:
  escapejs: django.utils.html.escapejs
  items: .items
  replace: .replace
  slugify: django.utils.text.slugify
  trim: .strip
  urlencode: urllib.parse.quote
to_json: tojson
json_script: json_script
joined: join
