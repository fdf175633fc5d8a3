# Django and its REST framework.
- alias: django.*.request django.*.{HttpRequest,WSGIRequest,ASGIRequest}() rest_framework.*.request
    rest_framework.request.Request()
  same-as: django.http.HttpRequest()
- request-object: django.http.HttpRequest()
  parameters: [request, req]
  imports: [django, rest_framework]
- route: django.urls.path()
  path: [0, route]
  handler: [1, view]
  imports: [django, rest_framework]
  listed-in: urls
- route: django.urls.re_path() django.conf.urls.url()
  path: [0, route, regex]
  handler: [1, view]
  syntax: regex
- view: "{django,rest_framework}.*.{,Template,Redirect,Detail,List,Form,Create,Update,Delete,API}View"
  methods: [get, post, put, patch, delete, head, dispatch]
- source: django.http.HttpRequest().{body,read(),readline()}
    {django.http.HttpRequest(),request}.{GET,POST,COOKIES,query_params}
- source: django.http.HttpRequest().data
  kind: json
- source: django.http.HttpRequest().FILES request.FILES
  except: path
  from: upload
- source: django.http.HttpRequest().{META,headers} request.META
  matches: '[^\r\n]*'
  sure: false
- source: django.http.HttpRequest().{path,path_info}
  except: [request, redirect, log]
- source: django.*.kwargs rest_framework.*.kwargs
  sure: false
- sink: django.http.HttpRequest().session[]= request.session[]=
  kind: session
  arguments: [0, 1]

# The fields that give no free text all go by one name.
- alias: "{django,rest_framework}.*.{Integer,Float,Decimal,Boolean,UUID,Date,DateTime}Field()"
  same-as: django.forms.IntegerField()
- code: "{django,rest_framework}.*.ChoiceField()"
  function: django.choice_field
- code: django.*.cleaned_data *.{cleaned_data,validated_data}
  function: django.validated

- response: django.*.HttpResponse{,BadRequest,Forbidden,NotFound,Gone,ServerError}()
  arguments: [0, content]
  html: true
  content-type: [1, content_type]
- response: django.http.{JsonResponse,FileResponse,StreamingHttpResponse}()
    rest_framework.response.Response()
  arguments: [0, data]
- response: django.shortcuts.render() django.template.response.TemplateResponse()
  arguments: [2, context]
- sink: django.shortcuts.redirect() django.*.HttpResponse{,Permanent}Redirect()
  kind: redirect
  arguments: [0, to, redirect_to]
  returns: response()
- guard: django.utils.http.{url_has_allowed_host_and_scheme,is_safe_url}()
  kind: [request, redirect]
  rules-out: script-scheme
  arguments: [0, url]
- code: django.urls.{reverse,reverse_lazy}() *.get_absolute_url()
  function: urls.local_url

- alias: django.utils.html.{mark_safe,SafeString} django.utils.safestring.SafeString
  same-as: django.utils.safestring.mark_safe
- sink: django.utils.safestring.mark_safe()
  kind: marked-safe
- sanitizer: django.utils.safestring.mark_safe() django.utils.html.json_script()
  kind: html
- sanitizer: django.utils.html.escapejs() django.template.defaultfilters.escapejs()
  replaces: {'\': '\u005C', "'": '\u0027', '"': '\u0022', '`': '\u0060', <: '\u003C', ">": '\u003E',
    "&": '\u0026', "\n": '\u000A', "\r": '\u000D'}
- code: django.utils.html.{format_html,format_html_join}()
  function: django.format_html
- code: django.*.{render_to_string,render,flatatt}()
  function: django.rendered
- sink: django.template.Template() django.*.from_string()
  kind: template

- code: django.*.{raw,RawSQL,execute,executemany}() *.raw()
  function: queries.probable_sql
- code: "*.extra()"
  function: django.extra
- alias: "*._meta"
  same-as: django.db.models.options.Options()
- harmless: django.db.models.options.Options().db_table
- propagator: django.shortcuts.get_{object,list}_or_404() django.*.{authenticate,Paginator,Q,F}()
  arguments: []

- propagator: django.shortcuts.resolve_url() django.utils.encoding.{force_str,smart_str,force_bytes}()
  arguments: <first>
- propagator: django.utils.translation.{gettext,gettext_lazy,ngettext,ugettext,pgettext}()
  arguments: <all>
- sanitizer: django.utils.text.slugify()
  arguments: <first>
  matches: '(\w[\w-]*)?'
- sanitizer: django.utils.text.get_valid_filename()
  matches: '(?!\.\.$)[\w.-]+'
- code: django.utils._os.safe_join()
  function: paths.joined_safely
