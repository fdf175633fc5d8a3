# URLs, sockets, and the clients that make outgoing requests.
- alias: urllib.parse.urlsplit() urllib3.util.parse_url() yarl.URL()
  same-as: urllib.parse.urlparse()
  example: urllib.parse.urlparse("")
- alias: pydantic.{Http,Any,AnyHttp}Url()
  same-as: urllib.parse.urlparse()
- propagator: urllib.parse.url{parse,split}() urllib3.util.parse_url() yarl.URL() httpx.URL()
  arguments: <first>
- code: urllib.parse.url{unparse,unsplit}() urllib.parse.urlparse()._replace()
  function: urls.assembled
- code: urllib.parse.urljoin()
  function: urls.joined
- propagator: urllib.parse.urlparse().geturl()
  arguments: <self>
- code: urllib.parse.urlparse().{scheme,netloc,hostname,host,path,query,fragment}
  function: urls.component
- code: urllib.parse.quote{,_plus,_from_bytes}() requests.utils.quote() django.utils.encoding.iri_to_uri()
  function: urls.quoted
- sanitizer: tornado.escape.url_escape()
  arguments: <first>
  matches: '[A-Za-z0-9_.~%+-]*'
- sanitizer: urllib.parse.urlencode() {django.*,*}.urlencode()
  arguments: [0, query, <self>]
  matches: '[A-Za-z0-9_.~%+=&-]*'
  example: django.utils.http, django.http.QueryDict("a=b")
- propagator: urllib.parse.{unquote,unquote_plus,unquote_to_bytes}() tornado.escape.url_unescape()
    requests.utils.unquote()
  arguments: <first>
  as: decoded
  marks: "%+"
- propagator: urllib.parse.{parse_qs,parse_qsl}()
  arguments: <first>
  as: decoded

- alias: requests.session() requests.sessions.Session() cloudscraper.create_scraper()
  same-as: requests.Session()
- alias: curl_cffi.requests
  same-as: requests
- alias: httpx.AsyncClient()
  same-as: httpx.Client()
- sink: aiohttp.ClientSession().ws_connect() urllib.request.{urlopen,urlretrieve}()
    {httpx,httpx.Client(),aiohttp.ClientSession()}.{get,post,put,patch,delete,head,options}()
    urllib.request.build_opener().open() tornado.httpclient.HTTPRequest()
    tornado.httpclient.{AsyncHTTPClient,HTTPClient}().fetch()
  kind: request
  arguments: [0, url, fullurl, request]
  example: urllib.request.build_opener()
- sink: "{httpx,aiohttp,httpx.Client(),aiohttp.ClientSession()}.request() httpx.stream()
    httpx.Client().{stream,build_request}() httpx.Request()"
  kind: request
  arguments: [1, url]
- sink: "{requests,requests.Session()}.{get,post,put,patch,delete,head,options}()"
  kind: urllib3-request
  arguments: [0, url]
- sink: requests.Request() {requests,urllib3,requests.Session(),urllib3.PoolManager()}.request()
    urllib3.PoolManager().urlopen()
  kind: urllib3-request
  arguments: [1, url]
- sink: httpx.{Client,AsyncClient}()
  kind: request
  arguments: base_url
- sink: aiohttp.ClientSession()
  kind: request
  arguments: [0, base_url]
- sink: urllib2.urlopen() six.moves.urllib.request.urlopen() httplib2.Http().request() *.goto()
    libtaxii.common.parse() selenium.*.get()
  kind: request
  example: playwright.sync_api.Page, selenium.webdriver.Remote
# A client that was made out of sight goes by its name.
- sink: "*.{session,_session,http_session,http_client,_http_client}.{get,post,put,patch,head}()"
  kind: urllib3-request
  arguments: [0, url]
  example: requests.Session
- code: "*.{session,_session,client}.get()"
  function: collections.get
  example: builtins.dict
- sink: feedparser.parse() trafilatura.fetch_url() newspaper.Article() pdfkit.from_url() wget.download()
    websockets.connect() yt_dlp.YoutubeDL().{download,extract_info}()
    {langchain,langchain_community}.*.{WebBase,AsyncHtml,RecursiveUrl,Sitemap,UnstructuredURL}Loader()
  kind: request
  example: langchain_community.document_loaders
- sink: "*.client.{get,post,put,patch,head}()"
  kind: request
  arguments: [0, url]
  when: {argument: [headers, timeout, follow_redirects]}
  example: httpx.Client, requests.Session
- sink: openai.{,Async}OpenAI() anthropic.{,Async}Anthropic()
  kind: request
  arguments: base_url
- sink: atlassian.{Jira,Confluence}()
  kind: request
  arguments: [0, url]
- sink: weasyprint.HTML()
  kind: request
  arguments: [0, 2, guess, url]
- sink: pycurl.Curl().setopt()
  kind: request
  arguments: 1
  when: {argument: 0, named: .URL}
- propagator: idna.{encode,decode}()
  arguments: <first>
  as: decoded
- sink: http.client.{HTTPConnection,HTTPSConnection}()
  kind: connection
  arguments: [0, host]
- code: socket.gethostbyname() *.getaddrinfo()
  function: urls.looked_up
  example: asyncio.AbstractEventLoop
- sink: urllib.request.urlretrieve()
  kind: path
  arguments: [1, filename]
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
  example: socket.socket

# What a server answers. Every client's response goes by one name.
- code: "{requests,httpx,requests.Session(),httpx.Client(),aiohttp.ClientSession()}.{get,post}()
    {requests,httpx,requests.Session(),httpx.Client(),aiohttp.ClientSession()}.request()
    urllib.request.urlopen() *.{session,_session,http_session,http_client,_http_client}.{get,post}()"
  function: peers.fetched
  example: requests.Session
- alias: aiohttp.ClientResponse()
  same-as: requests.Response()
- harmless: requests.Response().status_code
- propagator: requests.Response().{json,iter_content,iter_lines,read,text}()
  arguments: <self>
  as: part
