# FastAPI and Starlette.
- alias: "{fastapi,starlette}.*.{Request,WebSocket,HTTPConnection}()"
  same-as: starlette.requests.Request()
  example: fastapi.requests, starlette.requests, starlette.websockets
- alias: "{fastapi,fastapi.responses,starlette.responses}.Response()"
  same-as: response()
- alias: typing_extensions.Annotated
  same-as: typing.Annotated
- request-object: starlette.requests.Request()
  parameters: [request, websocket]
  imports: [fastapi, starlette]
- code: fastapi.*.{Depends,Security,Query,Path,Header,Cookie,Form,Body}()
  function: fastapi.marker
- route: fastapi.*.{get,post,put,patch,delete,head,options,api_route,websocket}()
    *.{get,post,put,patch,delete,head,options,api_route,websocket}()
  imports: fastapi
  path: [0, path]
  syntax: braces
  binds: typed
  returns: data
  example: fastapi.APIRouter
- route: nicegui.app.{get,post,put,patch,delete}() nicegui.ui.page()
  imports: nicegui
  path: [0, path]
  syntax: braces
  binds: typed
  returns: data
- route: "*.add_api_route()"
  path: [0, path]
  handler: [1, endpoint]
  syntax: braces
  binds: typed
  returns: data
- route: starlette.routing.{Route,WebSocketRoute}()
  path: [0, path]
  handler: [1, endpoint]
  syntax: braces
  binds: nothing
- route: "*.exception_handler()"
  path: []
  binds: nothing
  caller: error
  example: fastapi.FastAPI
- view: starlette.endpoints.HTTPEndpoint
  binds: nothing
- source: starlette.requests.Request().{query_params,path_params,cookies} request.path_params
    starlette.requests.Request().form()
  returns: builtins.dict()
- source: fastapi.security.OAuth2PasswordRequestForm{,Strict}().{username,password,scopes,client_id}
    fastapi.security.HTTPBasicCredentials().{username,password}
    fastapi.security.HTTPAuthorizationCredentials().credentials
    fastapi.security.{OAuth2PasswordBearer,APIKey{Header,Query,Cookie}}().__call__()
- code: starlette.requests.Request().base_url
  function: urls.own_root
- source: starlette.requests.Request().{body,stream,receive,{receive,iter}_{text,bytes}}()
- source: starlette.requests.Request().{json,receive_json,iter_json}() request.json()
  kind: json
- source: starlette.requests.Request().headers
  matches: '[^\r\n]*'
- source: starlette.requests.Request().url
  except: [request, redirect]
  rules-out: script-scheme
  sure: false
- sink: starlette.requests.Request().session[]=
  kind: session
  arguments: [0, 1]
  example: starlette.requests.Request(dict(type="http", session={}))
- response: "{fastapi,starlette}.responses.HTMLResponse()"
  arguments: [0, content]
  html: true
- response: fastapi.Response() {fastapi,starlette}.responses.{,JSON,PlainText,Streaming}Response()
  arguments: [0, content]
- response: fastapi.HTTPException() {fastapi,starlette}.exceptions.HTTPException()
  arguments: [1, detail]
- response: "*.TemplateResponse()"
  example: starlette.templating.Jinja2Templates
- sink: "{fastapi,starlette}.responses.RedirectResponse()"
  kind: encoded-redirect
  arguments: [0, url]
  returns: response()
- sink: "{fastapi,starlette}.responses.FileResponse()"
  kind: path
  arguments: [0, path]
