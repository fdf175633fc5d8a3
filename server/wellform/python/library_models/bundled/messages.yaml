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
- entry-point: "*.def()"
  imports: socketio
  parameters: sid
  except: [sid, environ]
  caller: message

# Remote calls.
- entry-point: "*.def()"
  imports: grpc
  parameters: [request, context]
  except: context
  caller: call
- route: xmlrpc.*.register_function()
  imports: xmlrpc
  path: []
  handler: [0, function]
  binds: all
  caller: call
  example: xmlrpc.server.SimpleXMLRPCServer
- route: strawberry.{field,mutation,subscription}() frappe.whitelist()
  imports: [strawberry, frappe]
  path: []
  binds: all
  caller: call
  except: [info, root, Info]
- entry-point: "*.def()"
  imports: [graphene, ariadne]
  parameters: info
  except: info
  sure: false
  caller: query
- entry-point: "*.def()"
  imports: [graphene, ariadne]
  parameters: [root, info]
  except: [root, info]
  sure: false
  caller: query

# Streams, and the brokers that hand on what any of their clients sends.
- source: socketserver.StreamRequestHandler().rfile *.readexactly() *.readuntil()
    *.recv_{multipart,string,json}()
  except: [html, log]
  example: asyncio.StreamReader, zmq.Socket
- entry-point: "*.{data,datagram}_received()"
  imports: asyncio
  parameters: data
  except: addr
  kind: [code, command, deserialization, sql]
  caller: peer
- entry-point: "*.def()"
  imports: pika
  parameters: [ch, method, properties, body]
  except: [ch, method]
  kind: [code, deserialization]
  caller: message
- misuse: "*.recv_pyobj()"
  kind: unsafe-pickle
  example: zmq.Socket
- source: "*.pubsub.{listen,get_message}() redis.*.{listen,get_message}()"
  kind: deserialization
  example: redis.client.PubSub
- entry-point: "*.def()"
  imports: paho
  parameters: [client, userdata]
  except: [client, userdata, flags, rc, reason_code, properties, mid]
  caller: message

# Chat bots.
- route: discord.*.{command,hybrid_command}() *.command()
  imports: discord
  path: []
  binds: all
  caller: user
  except: [ctx, interaction, Context, Interaction, Member, User, Role, Channel]
  example: discord.ext.commands, discord.app_commands
- route: chainlit.on_message()
  imports: chainlit
  path: []
  binds: all
  caller: user
