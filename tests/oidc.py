"""A small OpenID Connect provider on the test world's server. Its page has a link for each person."""

import base64
import time
from urllib.parse import parse_qsl, urlencode

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT, SECRET = "market-agent", "client-secret-6d1f0c"
PEOPLE = {
    "Ana": {"sub": "1", "email": "ana@team.example", "email_verified": True},
    "Ben": {"sub": "2", "email": "Ben@Team.example", "email_verified": True},
    "Successor": {"sub": "3", "email": "ana@team.example", "email_verified": True},
    "Outsider": {"sub": "4", "email": "out@otherteam.example", "email_verified": True},
    "Unverified": {"sub": "5", "email": "new@team.example", "email_verified": False},
}


class Provider:
    def __init__(self, world):
        self.issuer = f"{world.url}/oidc"
        self._key = RSAKey.generate_key(2048, auto_kid=True)
        endpoints = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
        about = {"issuer": self.issuer} | {name: f"{self.issuer}/{path}" for name, path in endpoints.items()}
        world.serve(r"^oidc/\.well-known/openid-configuration", about)
        world.serve(r"^oidc/keys", {"keys": [self._key.as_dict(private=False)]})
        world.serve(r"^oidc/authorize", self._page)
        world.serve(r"^oidc/token", self._token)

    def settings(self, url):
        values = {"URL": url, "USERS": "@team.example, guest@else.example"}
        values |= {"OIDC_ISSUER": self.issuer, "OIDC_CLIENT_ID": CLIENT, "OIDC_CLIENT_SECRET": SECRET}
        return {f"MARKET_AGENT_{name}": value for name, value in values.items()}

    def _page(self, request):
        asked = request.query
        replies = {name: urlencode({"code": f"{name} {asked['nonce']}", "state": asked["state"]}) for name in PEOPLE}
        return "".join(f'<p><a href="{asked["redirect_uri"]}?{reply}">{name}</a>' for name, reply in replies.items())

    def _token(self, request):
        if request.headers["Authorization"] != f"Basic {base64.b64encode(f'{CLIENT}:{SECRET}'.encode()).decode()}":
            return 401, {"error": "invalid_client"}
        name, nonce = dict(parse_qsl(request.body.decode()))["code"].split()
        now = int(time.time())
        claims = PEOPLE[name] | {"iss": self.issuer, "aud": CLIENT, "nonce": nonce, "iat": now, "exp": now + 600}
        token = jwt.encode({"alg": "RS256", "kid": self._key.kid}, claims, self._key)
        return {"access_token": "unused", "token_type": "Bearer", "id_token": token}
