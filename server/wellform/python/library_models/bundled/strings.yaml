# Strings and bytes, regular expressions, and encodings.
- code: builtins.{str,format}()
  function: text.to_text
- code: builtins.{repr,ascii}()
  function: text.represented
- code: "*.{lower,upper,casefold,title,capitalize,swapcase,strip,lstrip,rstrip,encode,decode,
    removeprefix,removesuffix,expandtabs}()"
  function: text.same_text
- code: "*.{split,rsplit,splitlines,partition,rpartition}()"
  function: text.split
- code: "*.replace()"
  function: text.replace
- code: "*.format()"
  function: text.formatted
- code: "*.format_map()"
  function: text.formatted_from_mapping
- code: string.Template().{substitute,safe_substitute}()
  function: text.substituted
- code: "*.join()"
  function: text.joined
- code: "*.startswith()"
  function: text.starts_with
- code: "*.endswith()"
  function: text.ends_with
- code: "*.{isalnum,isalpha,isdecimal,isdigit,isidentifier,isnumeric}()"
  function: text.is_of_a_class
- harmless: "*.{rfind,rindex,isascii,islower,isupper,isspace,hex,hexdigest,isoformat,strftime}()"
- propagator: string.Template() {zlib,gzip,bz2,lzma}.compress() codecs.encode()
    unicodedata.normalize()
  arguments: <all>
- propagator: "*.{zfill,ljust,rjust,center,translate,getvalue,read,json,to_dict,dict,model_dump}()"
  arguments: <self>
- propagator: "*.{readline,group,groups,groupdict,text}()"
  arguments: <self>
  as: part

- sink: "{re,regex}.{compile,match,fullmatch,search,findall,finditer,split,sub,subn}()"
  kind: regex
  arguments: [0, pattern]
- sanitizer: "{re,regex}.escape()"
  kind: regex
- code: re.compile()
  function: regexes.compiled
- code: "{re,re.compile()}.{match,fullmatch,search}()"
  function: regexes.match
- code: "{re,re.compile()}.sub()"
  function: regexes.substitute
- propagator: re.{findall,finditer,split}()
  arguments: [1, string]
  as: part
- propagator: re.compile().{findall,finditer,split}() csv.{reader,DictReader}()
  arguments: <first>
  as: part

- sanitizer: io.{StringIO,BytesIO,TextIOWrapper}()
  kind: nosql
- sanitizer: base64.{b64encode,standard_b64encode,encodebytes}()
  kind: injections
  except: file-path
- sanitizer: base64.{urlsafe_b64encode,b32encode,b16encode}() binascii.hexlify()
  kind: injections
- sanitizer: json.dumps()
  kind: [header, log, nosql, password]
  arguments: [0, obj]
- propagator: base64.{b64decode,standard_b64decode,urlsafe_b64decode,b32decode,b16decode,
    decodebytes}() binascii.{unhexlify,a2b_base64}() builtins.bytes.fromhex() codecs.decode()
    html.unescape() {zlib,gzip,bz2,lzma}.decompress()
  arguments: <first>
  as: decoded
- propagator: ast.literal_eval() {json,ujson,orjson,simplejson}.{load,loads}()
  arguments: <first>
  as: parsed
