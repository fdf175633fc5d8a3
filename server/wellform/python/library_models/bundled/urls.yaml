# URLs, sockets, and the clients that make outgoing requests.
- alias: urllib.parse.urlsplit() urllib3.util.parse_url() yarl.URL()
  same-as: urllib.parse.urlparse()
- propagator: urllib.parse.url{parse,split,unparse,unsplit}() urllib3.util.parse_url() yarl.URL()
  arguments: <first>
- propagator: urllib.parse.urljoin()
  arguments: <all>
- propagator: urllib.parse.urlparse().geturl()
  arguments: <self>
- code: urllib.parse.urlparse().{netloc,hostname,host}
  function: urls.host
- code: urllib.parse.urlparse().{path,query,fragment}
  function: urls.after_host
- code: urllib.parse.{quote,quote_plus,urlencode}() requests.utils.quote()
  function: urls.quoted
- propagator: urllib.parse.{unquote,unquote_plus,unquote_to_bytes,parse_qs,parse_qsl}()
  arguments: <first>
  as: decoded

- alias: requests.session() requests.sessions.Session()
  same-as: requests.Session()
- alias: httpx.AsyncClient()
  same-as: httpx.Client()
- sink: aiohttp.ClientSession().ws_connect() urllib.request.{urlopen,urlretrieve}()
    {requests,httpx,requests.Session(),httpx.Client(),aiohttp.ClientSession()}.{
    get,post,put,patch,delete,head,options}() urllib.request.build_opener().open()
    http.client.{HTTPConnection,HTTPSConnection}() tornado.httpclient.HTTPRequest()
    tornado.httpclient.{AsyncHTTPClient,HTTPClient}().fetch()
  kind: request
  arguments: [0, url, host]
- sink: requests.Request() {requests,httpx,aiohttp,urllib3}.request() httpx.stream()
    {requests.Session,httpx.Client,aiohttp.ClientSession,urllib3.PoolManager}().request()
    httpx.Client().{stream,build_request}()
  kind: request
  arguments: [1, url]
- code: urllib.request.Request()
  function: urls.request_object
- code: urllib.request.{urlopen,urlretrieve}()
  function: urls.open_url
- misuse: httpx.{Client,AsyncClient}() aiohttp.TCPConnector() tornado.httpclient.HTTPRequest()
    {requests,httpx,requests.Session(),httpx.Client(),aiohttp.ClientSession()}.{
    get,post,put,patch,delete,head,options,request}() tornado.httpclient.AsyncHTTPClient().fetch()
  kind: unverified-tls
  when: {argument: [verify, ssl, verify_ssl, validate_cert], is: false}
- misuse: requests.Session().verify=
  kind: unverified-tls
  when: {argument: 1, is: false}
- code: "*.{recv,recvfrom}()"
  function: urls.received
