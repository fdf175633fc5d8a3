# Clients that take a password or a token by position. Bandit finds those given by keyword.
- misuse: poplib.*.pass_() zipfile.ZipFile().setpassword() github.Github() github.Auth.Token()
    slack_sdk.WebClient() telebot.TeleBot() telegram.Bot() sendgrid.SendGridAPIClient()
  kind: written-secret
  when: {argument: 0, is: nonempty-constant}
- misuse: "{ftplib,imaplib,smtplib}.*.login() imaplib.*.login_cram_md5() poplib.*.apop()
    requests.auth.HTTP{Basic,Digest,Proxy}Auth() httpx.{Basic,Digest}Auth() aiohttp.BasicAuth()
    requests_ntlm.HttpNtlmAuth() paramiko.Transport().auth_password() ldap.*.{simple_bind_s,bind_s}()
    pika.PlainCredentials() paho.*.username_pw_set() neo4j.basic_auth() yagmail.SMTP()
    cassandra.auth.PlainTextAuthProvider() boto3.Session() boto3.session.Session()
    twilio.rest.Client() smb.SMBConnection.SMBConnection() cx_Oracle.connect()"
  kind: written-secret
  when: {argument: 1, is: nonempty-constant}
  example: paho.mqtt.client
- misuse: ftplib.{FTP,FTP_TLS}() {MySQLdb,pymssql,pymysql}.connect() ldap3.Connection()
    paramiko.Transport().connect() pexpect.pxssh.pxssh().login() jenkins.Jenkins()
    keyring.set_password() ssl.*.load_cert_chain()
  kind: written-secret
  when: {argument: 2, is: nonempty-constant}
- misuse: paramiko.{SSHClient,client.SSHClient}().connect() redis.{Redis,StrictRedis}()
    urllib.*.add_password() nntplib.NNTP()
  kind: written-secret
  when: {argument: 3, is: nonempty-constant}
  example: urllib.request
