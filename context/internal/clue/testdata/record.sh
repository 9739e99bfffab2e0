#!/bin/sh
# Records the *.txt files beside this script by running the real tools on small
# projects. Needs go, pytest, cargo, jest, vitest and tsc on PATH.
out=$(cd "$(dirname "$0")" && pwd)
top=$(mktemp -d)
trap 'rm -rf "$top"' EXIT
unset CI NO_COLOR GOFLAGS
record() {
	name=$1
	shift
	"$@" 2>&1 | sed -e "s|$top|/src|g" -e "s|$(go env GOROOT)|/usr/local/go|g" \
		-e 's|[./][^ (]*/node_modules/|node_modules/|g' -e 's|/[^ "]*/bin/python[0-9.]*|/usr/bin/python|g' -e 's|/[^ "]*/lib/python|/usr/lib/python|g' >"$out/$name.txt"
}
enter() { mkdir -p "$top/$1" && cd "$top/$1" || exit 1; }

enter go
printf 'module shop\n\ngo 1.22\n' >go.mod
cat >cart.go <<'END'
package shop

func Total(prices []int) int { return prices[0] }
END
cat >cart_test.go <<'END'
package shop

import "testing"

func TestOne(t *testing.T) { t.Log("fine") }

func TestTotal(t *testing.T) {
	if got := Total([]int{1, 2}); got != 3 {
		t.Errorf("got %d, want 3", got)
	}
}

func TestTax(t *testing.T) {
	t.Run("zero", func(t *testing.T) {})
	t.Run("reduced rate", func(t *testing.T) { t.Fatal("rate is 19") })
}

func TestEmpty(t *testing.T) { Total(nil) }
END
record go-fail go test -run 'One|Total|Tax' ./...
record go-verbose go test -v -run 'One|Total|Tax' ./...
record go-json go test -json -run 'One|Total|Tax' ./...
record go-panic go test -run Empty ./...
record go-pass go test -run One ./...
echo 'func Broken() int { return discount }' >>cart.go
record go-build go test ./...

enter python
cat >cart.py <<'END'
def total(prices):
    return prices[0]
END
cat >test_cart.py <<'END'
import pytest
from cart import total

def test_one():
    assert total([1]) == 1

def test_total():
    assert total([1, 2]) == 3

class TestEdge:
    @pytest.mark.parametrize("name", ["no items"])
    def test_empty(self, name):
        total([])
END
record pytest-fail pytest
record pytest-colour pytest -v --color=yes
record pytest-quiet pytest -q --tb=short -rN
record pytest-pass pytest -q -k one
record python-crash python3 -c 'import cart; cart.total([])'
cat >unit.py <<'END'
import unittest
from cart import total

class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total([1, 2]), 3)
END
record unittest-fail python3 -m unittest unit
echo 'import coupons' >test_coupon.py
record pytest-collect pytest

enter js
echo '{"name": "shop"}' >package.json
echo 'exports.total = (prices) => prices[0].valueOf();' >cart.js
cat >cart.test.js <<'END'
const { total } = require('./cart');
describe('cart', () => {
  test('one item', () => { console.log('hello'); expect(total([1])).toBe(1); });
  test('adds prices', () => { expect(total([1, 2])).toBe(3); });
  test('empty', () => { total([]); });
});
END
record jest-fail jest
record jest-colour jest --colors
record jest-pass jest -t 'one item'
record vitest-fail env NO_COLOR=1 vitest run --globals
record vitest-colour env FORCE_COLOR=1 vitest run --globals
record vitest-pass env NO_COLOR=1 vitest run --globals -t 'one item'
record node-crash node -e "require('./cart').total([])"
echo "require('./coupons');" >coupon.test.js
record jest-suite jest coupon
record vitest-suite env NO_COLOR=1 vitest run --globals coupon
echo 'const price: number = "free";' >price.ts
record tsc-build tsc --noEmit price.ts

enter rust
mkdir src
printf '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n' >Cargo.toml
cat >src/lib.rs <<'END'
pub fn total(prices: &[i32]) -> i32 { prices[0] }

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn one() { assert_eq!(total(&[1]), 1); }
    #[test]
    fn adds_prices() { assert_eq!(total(&[1, 2]), 3); }
    #[test]
    fn empty() { total(&[]); }
}
END
record cargo-fail cargo test
record cargo-colour env TERM=xterm cargo test --color always -- --color always
record cargo-quiet cargo test -q
record cargo-pass cargo test one
echo 'pub fn broken() -> i32 { discount }' >>src/lib.rs
record cargo-build cargo test
