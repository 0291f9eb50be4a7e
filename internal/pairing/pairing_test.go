package pairing

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

func sample(fleet string) Code {
	return Code{
		Device: [32]byte{1, 2, 3}, Secret: NewSecret(), Expires: time.Unix(1_800_000_000, 0), Internet: true, Fleet: fleet,
		Addresses: []string{"192.168.1.20:22700", "[fd00::7]:1", "desk.example:22700", "ab.c:1"},
	}
}

func TestACodeAsItIsPasted(t *testing.T) {
	for _, code := range []Code{sample(""), sample("Bridge.1")} {
		text := code.String()
		for _, pasted := range []string{
			text, text + "\r\n", "  " + text, "\ufeff" + text, strings.ToUpper(text), "`" + text + "`.", "“" + text + "”",
			text[:40] + "\n> " + text[40:80] + "\u00a0\u200b" + text[80:], "$ fleet pair '" + text + "'",
		} {
			if got, err := ParseCode(pasted); err != nil || !reflect.DeepEqual(got, code) {
				t.Errorf("%q gives %+v, %v", pasted, got, err)
			}
		}
	}
}

func TestEverySlipIsCaught(t *testing.T) {
	text := sample("bridge").String()
	damaged := []string{"", "hello", strings.Replace(text, guestPrefix, ownerPrefix, 1), strings.Repeat(text, 100)}
	for i := range text {
		damaged = append(damaged, text[:i], text[:i]+text[i+1:], text[:i]+string("ab"[strings.Count(text[i:i+1], "a")])+text[i+1:])
	}
	for _, pasted := range damaged {
		if _, err := ParseCode(pasted); err == nil {
			t.Errorf("%q was accepted", pasted)
		}
	}
}

func FuzzDecode(f *testing.F) {
	seed, _ := alphabet().DecodeString(strings.TrimPrefix(sample("").String(), ownerPrefix))
	f.Add(seed[:len(seed)-checksumSize])
	f.Fuzz(func(t *testing.T, data []byte) {
		code, err := decode(alphabet().EncodeToString(append(data[:len(data):len(data)], checksum(data)...)))
		if err != nil {
			return
		}
		if again, err := decode(strings.TrimPrefix(code.String(), code.prefix())); err != nil || again.Fleet != code.Fleet || len(again.Addresses) != len(code.Addresses) {
			t.Errorf("%+v comes back as %+v, %v", code, again, err)
		}
	})
}

func TestAnInvitationAdmitsOneDeviceInTime(t *testing.T) {
	now, secret := time.Now(), NewSecret()
	all := Invitations{{Secret: secret, Expires: now.Add(time.Minute), Fleet: "bridge"}}
	proof := secret.Proof("B", "bridge")
	for why, found := range map[string]*Invitation{
		"another secret":         all.Find("B", NewSecret().Proof("B", "bridge"), now),
		"another device's proof": all.Find("C", proof, now),
		"a claim to be an owner": all.Find("B", secret.Proof("B", ""), now),
		"too late":               all.Find("B", proof, now.Add(time.Minute)),
	} {
		if found != nil {
			t.Errorf("admitted with %s", why)
		}
	}
	all.Find("B", proof, now).UsedBy = "B"
	if all.Open(now) || all.Find("C", secret.Proof("C", "bridge"), now) != nil || all.Find("B", proof, now) == nil {
		t.Error("a used invitation must answer its one device, and no other")
	}
}
