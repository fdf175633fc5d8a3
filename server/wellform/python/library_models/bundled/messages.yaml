# WebSockets and Socket.IO, where a framework's own file does not cover them.
- route: "{flask_socketio,socketio}.*.{on,event}() *.{on,event}()"
  imports: [flask_socketio, socketio]
  path: []
  binds: all
  caller: message
  except: [sid, environ]
  example: socketio.Server
- view: "{flask_socketio,socketio}.*.Namespace socketio.AsyncNamespace"
  methods: on_message
  binds: all
  caller: message
  except: sid
- route: websockets.*.serve()
  imports: websockets
  path: []
  handler: [0, handler, ws_handler]
  binds: all
  caller: client
  example: websockets.asyncio.server, websockets.legacy.server
- view: channels.*.{,Async}{,Json}WebsocketConsumer starlette.endpoints.WebSocketEndpoint
  methods: [receive, receive_json, on_receive]
  binds: all
  caller: message
  example: channels.generic.websocket
- source: flask.websocket.{receive,receive_json}() *.{ws,websocket}.receive()
  example: simple_websocket.Server
- source: aiohttp.web.WebSocketResponse()
  returns: aiohttp.web.WebSocketResponse()
  what: the WebSocket's message
- source: aiohttp.web.WebSocketResponse().receive{,_str,_bytes,_json}()
