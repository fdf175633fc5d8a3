"""The fixes for routes and settings, on the real frameworks before and after."""

import json
import subprocess
import sys

import pytest
from fastapi.testclient import TestClient

from repairing import before_and_after, check, declines, fixed, source

FLASK = """
    import functools
    from flask import Flask, abort, request, session

    app = Flask(__name__)
    app.secret_key = bytes(range(32))
    done = []

    def members(view):
        @functools.wraps(view)
        def wrapper(**given):
            if "user" not in session:
                abort(401)
            return view(**given)
        return wrapper
"""


def statuses(program, path):
    """For a stranger, and then for a member."""
    client = program.app.test_client()
    first = client.post(path).status_code
    with client.session_transaction() as session:
        session["user"] = "ann"
    return first, client.post(path).status_code


def test_a_guard_moves_under_its_route():
    programs = before_and_after(f"""{FLASK}
    @members  # only for the staff
    @app.post("/payroll")
    def payroll():
        return "1"
    """)
    assert [statuses(each, "/payroll") for each in programs] == [(200, 200), (401, 200)]


def test_a_route_gets_the_decorator_of_its_siblings():
    route = """
    @app.post("/orders/<int:n>/{0}"){1}
    def {0}(n):
        return str(done.append(n))
    """
    routes = [route.format(each, "\n    @members") for each in ("ship", "hold")]
    programs = before_and_after(FLASK + "".join(routes) + route.format("refund", ""))
    assert [statuses(each, "/orders/1/refund") for each in programs] == [(200, 200), (401, 200)]


def test_a_route_gets_the_dependency_of_its_siblings():
    programs = before_and_after("""
    from fastapi import Depends, FastAPI
    from fastapi.security import HTTPBearer

    app = FastAPI()
    bearer = HTTPBearer()

    @app.post("/orders/{n}/ship")
    def ship(n: int, caller=Depends(bearer)):
        return abs(n)

    @app.post("/orders/{n}/hold", dependencies=[Depends(bearer)])
    def hold(n: int):
        return abs(n)

    @app.post("/orders/{n}/refund")
    def refund(n: int):
        return abs(n)
    """)
    old, new = (TestClient(each.app) for each in programs)
    assert old.post("/orders/1/refund").is_success and not new.post("/orders/1/refund").is_success
    assert new.post("/orders/1/refund", headers={"Authorization": "Bearer a"}).json() == 1


def test_an_exemption_goes():
    programs = before_and_after(f"""{FLASK}
    from flask_wtf import CSRFProtect
    csrf = CSRFProtect(app)

    @app.post("/pay")
    @csrf.exempt
    @members
    def pay():
        return str(done.append(session["user"]))
    """)
    assert [statuses(each, "/pay")[1] for each in programs] == [200, 400]


def test_the_check_of_csrf_comes_on():
    programs = before_and_after(f"""{FLASK}
    from flask_wtf import CSRFProtect
    app.config["WTF_CSRF_ENABLED"] = False
    CSRFProtect(app)
    app.post("/pay")(lambda: "paid")
    """)
    assert [statuses(each, "/pay")[1] for each in programs] == [200, 400]


def test_errors_no_longer_show_the_code():
    programs = before_and_after("""
    import os
    from fastapi import FastAPI

    app = FastAPI(debug=os.getenv("WELLFORM_UNSET", "1") == "1")
    app.get("/")(lambda: 1 / 0)
    """)
    clients = (TestClient(each.app, raise_server_exceptions=False) for each in programs)
    assert ["ZeroDivisionError" in each.get("/").text for each in clients] == [True, False]


def test_another_origin_gets_no_credentials():
    programs = before_and_after("""
    from fastapi import FastAPI
    from fastapi.middleware.cors import CORSMiddleware

    app = FastAPI()
    app.add_middleware(CORSMiddleware, allow_origins=["*"], allow_credentials=True)
    """)
    headers = {"Origin": "https://other.test", "Cookie": "a=b"}
    replies = (TestClient(each.app).get("/", headers=headers) for each in programs)
    assert ["access-control-allow-credentials" in each.headers for each in replies] == [True, False]


def test_a_session_needs_https():
    programs = before_and_after("""
    from fastapi import FastAPI, Request
    from starlette.middleware.sessions import SessionMiddleware

    app = FastAPI()
    app.add_middleware(SessionMiddleware, secret_key=bytes(range(32)).hex())

    @app.get("/")
    def view(request: Request):
        request.session["seen"] = 1
    """)
    cookies = (TestClient(each.app).get("/").headers["set-cookie"] for each in programs)
    assert ["secure" in each for each in cookies] == [False, True]


DJANGO = """
    import django
    from django.conf import settings

    settings.configure(
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
        ],
        ROOT_URLCONF=__name__,
        SECRET_KEY=bytes(range(32)).hex(),
        ALLOWED_HOSTS=["testserver"],
        INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes"],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    )
    django.setup()

    from django.contrib.auth.mixins import LoginRequiredMixin
    from django.contrib.auth.models import User
    from django.http import HttpResponse
    from django.urls import path
    from django.views import View
    from rest_framework import generics, serializers

    class Payroll(View, LoginRequiredMixin):
        def get(self, request):
            return HttpResponse("1")

    def register(request):
        User.objects.create(username="ann", password=request.POST["password"])
        return HttpResponse()

    class Account(serializers.ModelSerializer):
        class Meta:
            model = User
            fields = "__all__"

    class Join(generics.CreateAPIView):
        serializer_class = Account

    urlpatterns = [
        path("payroll", Payroll.as_view()), path("register", register), path("join", Join.as_view())
    ]
"""
VISIT = """
import json
from django.db import connection
from django.test import Client
from django.contrib.auth.models import Group, Permission

with connection.schema_editor() as editor:
    for model in (Permission.content_type.field.related_model, Permission, Group, User):
        editor.create_model(model)
Client().post("/register", {"password": "pw"})
joined = Client().post("/join", {"username": "eve", "password": "pw", "is_staff": True}).json()
print(json.dumps({
    "payroll": Client().get("/payroll").status_code,
    "is_hashed": User.objects.get(username="ann").check_password("pw"),
    "is_staff": joined["is_staff"],
    "shows_password": "password" in joined,
    "forged": Client(enforce_csrf_checks=True).post("/payroll").status_code,
}))
"""


def test_a_django_project():
    """Each version runs in a process of its own, since Django is set up once."""
    before = source(DJANGO)
    runs = ([sys.executable, "-c", each + VISIT] for each in (before, fixed(before)))
    old, new = (json.loads(subprocess.run(e, capture_output=True, check=True).stdout) for e in runs)
    assert {key: (old[key], new[key]) for key in old} == {
        "payroll": (200, 302),
        "is_hashed": (False, True),
        "is_staff": (True, False),
        "shows_password": (True, False),
        "forged": (405, 403),
    }


def test_all_the_shared_guards_are_copied_in_order():
    view = (
        "  @login_required\n  @permission_required('x')\n  def {0}(request):\n      Log().save()\n"
    )
    check(
        "  from django.contrib.auth.decorators import login_required, permission_required\n"
        "  from shop import Log\n"
        + "".join(map(view.format, "abc"))
        + "+ @login_required\n+ @permission_required('x')\n  def d(request):\n      Log().save()\n"
    )


def test_djangos_settings_and_user():
    check("""
      ALLOWED_HOSTS = []
    - DEBUG = True
    + DEBUG = False
      CORS_ALLOW_ALL_ORIGINS = True
    - CORS_ALLOW_CREDENTIALS = True
    + CORS_ALLOW_CREDENTIALS = False
    """)
    check("""
      import django
      def change(request):
    -     request.user.password = request.POST["password"]
    +     request.user.set_password(request.POST["password"])
          request.user.save()
    """)


@pytest.mark.parametrize(
    "text",
    [
        'ALLOWED_HOSTS = ["*"]',
        'import os\nALLOWED_HOSTS = []\nDEBUG = bool(os.getenv("DEBUG", "False"))',
        """
        from django.contrib.auth.decorators import login_required
        from django.views.decorators.csrf import csrf_exempt
        @csrf_exempt  # the old app sends no token
        @login_required
        def pay(request):
            request.user.save()
        """,
    ],
)
def test_what_only_the_user_can_decide(text):
    declines(text)
