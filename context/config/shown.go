package config

import "net/url"

// Shown is Value without the credentials that a URL may hold.
func (s Setting) Shown(c Config) string {
	value := s.Value(c)
	if u, err := url.Parse(value); err == nil && u.User != nil && (u.Scheme == "http" || u.Scheme == "https") {
		u.User = nil
		return u.String()
	}
	return value
}
