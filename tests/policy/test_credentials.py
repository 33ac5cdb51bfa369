from nightledger.policy.credentials import credentials_in
from tests.policy.samples import SECRETS


def test_each_credential_is_found_once_at_its_place():
    for _, before, secret, after in SECRETS:
        text = f"é\n{before}{secret}{after}\n"
        assert [text[found.start : found.end] for found in credentials_in(text)] == [secret]
