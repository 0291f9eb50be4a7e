package home

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// The settings of standing agents and budgets.
var (
	FleetBudget = Setting{
		Key:   "budgets.NAME.daily",
		Roams: true,
		Help:  "the most that all runs in the fleet NAME may cost in a UTC day, in dollars",
		Check: parses(parseDollars),
	}
	Prices = Setting{
		Key:   "prices.NAME",
		Roams: true,
		Help:  "for a model or a tool that reports no cost: dollars for a million input, cached and output tokens, as in 1.25,0.125,10",
		Check: parses(ParsePrices),
	}
	WebhookListen = Setting{
		Key:     "webhooks.listen",
		Default: "127.0.0.1:8477",
		Help:    "where webhooks are received, while a standing agent on this machine has one",
		Check:   checkListen,
	}
	ChatPeople = Setting{
		Key:   "chat.NAME.people",
		Roams: true,
		Help:  "the ids of those on slack or discord who may talk to the lead",
	}
	ChatAPI = Setting{
		Key:  "chat.NAME.api",
		Help: "the address of the API of slack or discord, if not the public one",
	}
)

// Budget returns a fleet's daily cap in nanodollars, if it has one.
func (s Settings) Budget(topic string) (nanos int64, capped bool) {
	nanos, err := parseDollars(s.Get(FleetBudget.For(topic)))
	return nanos, err == nil
}

func parseDollars(value string) (nanos int64, err error) {
	const most = 1e9
	dollars, err := strconv.ParseFloat(strings.TrimPrefix(value, "$"), 64)
	if sane := 0 <= dollars && dollars <= most; err != nil || !sane {
		return 0, fmt.Errorf("%.60q is not an amount of dollars, such as 20 or 7.50", value)
	}
	return int64(math.Round(dollars * 1e9)), nil
}

// ParsePrices returns the dollars for a million input, cached and output tokens.
func ParsePrices(value string) (prices [3]float64, err error) {
	const dearest = 1e6
	parts := strings.Split(value, ",")
	for i := range prices {
		if len(parts) == len(prices) {
			prices[i], err = strconv.ParseFloat(strings.TrimSpace(parts[i]), 64)
		}
		if sane := 0 <= prices[i] && prices[i] <= dearest; len(parts) != len(prices) || err != nil || !sane {
			return prices, fmt.Errorf("%.60q is not three prices: give dollars for a million input, cached and output tokens, as in 1.25,0.125,10", value)
		}
	}
	return prices, nil
}

func checkListen(value string) error {
	colon := strings.LastIndex(value, ":")
	if port, err := strconv.ParseUint(value[colon+1:], 10, 16); colon < 1 || err != nil || port == 0 {
		return fmt.Errorf("%.60q is not a host and a port, as in 127.0.0.1:8477", value)
	}
	return nil
}
