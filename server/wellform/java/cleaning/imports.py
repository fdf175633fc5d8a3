"""The JDK's classes that models use without importing them."""

import re
from dataclasses import replace

from tree_sitter import Node

from wellform.core.candidates import Candidate
from wellform.java import syntax
from wellform.java.place import JavaPlace

# Only names that no other package of the JDK, or common library, is likely to mean.
_CLASSES = {
    "java.io": """BufferedReader BufferedWriter ByteArrayInputStream ByteArrayOutputStream File
        FileInputStream FileNotFoundException FileOutputStream FileReader FileWriter IOException
        InputStream InputStreamReader OutputStream PrintWriter StringReader StringWriter""",
    "java.math": "BigDecimal BigInteger RoundingMode",
    "java.net": "HttpURLConnection InetAddress Socket URI URL URLConnection URLDecoder URLEncoder",
    "java.nio": "ByteBuffer",
    "java.nio.charset": "Charset StandardCharsets",
    "java.nio.file": "Files Path Paths",
    "java.security": "MessageDigest NoSuchAlgorithmException SecureRandom",
    "java.text": "DecimalFormat NumberFormat ParseException SimpleDateFormat",
    "java.time": "Duration Instant LocalDate LocalDateTime LocalTime ZoneId ZonedDateTime",
    "java.time.format": "DateTimeFormatter",
    "java.time.temporal": "ChronoUnit",
    "java.util": """ArrayDeque ArrayList Arrays Base64 Collection Collections Comparator Deque
        HashMap HashSet Iterator LinkedHashMap LinkedHashSet LinkedList List Locale Map Objects
        Optional PriorityQueue Queue Random Scanner Set Stack TreeMap TreeSet UUID""",
    "java.util.concurrent": "ConcurrentHashMap ExecutorService Executors TimeUnit",
    "java.util.concurrent.atomic": "AtomicBoolean AtomicInteger AtomicLong AtomicReference",
    "java.util.function": "BiFunction Consumer Function Predicate Supplier",
    "java.util.regex": "Matcher Pattern",
    "java.util.stream": "Collectors DoubleStream IntStream LongStream Stream",
}
_DECLARING = ("_declaration", "_declarator", "formal_parameter", "enum_constant")
_PACKAGES = {name: package for package, names in _CLASSES.items() for name in names.split()}


def add_imports(place: JavaPlace, candidate: Candidate) -> Candidate:
    missing = _missing(place.tree(candidate.text), "".join(candidate.imports))
    return replace(candidate, imports=candidate.imports + missing)


def _missing(root: Node, also_imported: str) -> tuple[str, ...]:
    nodes = list(syntax.descendants(root))
    imports = [syntax.source(node) for node in nodes if node.type == "import_declaration"]
    imported = re.sub(r"\s", "", "".join(imports) + also_imported)
    declared = {syntax.name(node) for node in nodes if node.type.endswith(_DECLARING)}
    declared |= syntax.mentioned(n.named_children[0] for n in nodes if n.type == "type_parameter")
    # A name that follows a dot is qualified already.
    used = {syntax.source(n) for n in nodes if n.type.endswith("identifier") and not _is_member(n)}
    return tuple(
        f"import {package}.{name};"
        for name in sorted(used - declared)
        if (package := _PACKAGES.get(name))
        and f".{name};" not in imported
        and f"import{package}.*;" not in imported
    )


def _is_member(node: Node) -> bool:
    return bool(node.prev_sibling and node.prev_sibling.type == ".")
