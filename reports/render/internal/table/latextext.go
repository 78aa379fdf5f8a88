package table

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"repro/reports/internal/phrase"
)

// latexSymbols spells characters that are markup, or that pdfLaTeX's default fonts lack or
// replace. Brackets and stars are braced because \\ and \midrule would take them as arguments.
var latexSymbols = map[rune]string{
	'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '%': `\%`, '_': `\_`,
	'^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	'[': `{[}`, ']': `{]}`, '*': `{*}`, '"': `\texttt{"}`, '`': `\textasciigrave{}`,
	'±': `$\pm$`, '−': `$-$`, '×': `$\times$`, '·': `$\cdot$`, '≤': `$\le$`, '≥': `$\ge$`, '≠': `$\ne$`, '≈': `$\approx$`,
	'→': `$\to$`, '←': `$\leftarrow$`, '∞': `$\infty$`, '°': `$^\circ$`, '¹': `$^1$`, '²': `$^2$`, '³': `$^3$`, 'ℓ': `$\ell$`,
	'†': `$\dagger$`, '‡': `$\ddagger$`, '§': `$\mathsection$`, '¶': `$\mathparagraph$`, '◊': `$\diamond$`, '…': `\dots{}`, '–': `\textendash{}`, '—': `\textemdash{}`,
	'‘': "`{}", '’': `'{}`, '“': "``{}", '”': `''{}`,
	'ß': `\ss{}`, 'æ': `\ae{}`, 'Æ': `\AE{}`, 'œ': `\oe{}`, 'Œ': `\OE{}`, 'ø': `\o{}`, 'Ø': `\O{}`, 'ł': `\l{}`, 'Ł': `\L{}`, 'ı': `\i{}`,
	'α': `$\alpha$`, 'β': `$\beta$`, 'γ': `$\gamma$`, 'δ': `$\delta$`, 'ε': `$\varepsilon$`, 'ζ': `$\zeta$`, 'η': `$\eta$`,
	'θ': `$\theta$`, 'ι': `$\iota$`, 'κ': `$\kappa$`, 'λ': `$\lambda$`, 'μ': `$\mu$`, 'µ': `$\mu$`, 'ν': `$\nu$`, 'ξ': `$\xi$`,
	'ο': `$o$`, 'π': `$\pi$`, 'ρ': `$\rho$`, 'ς': `$\varsigma$`, 'σ': `$\sigma$`, 'τ': `$\tau$`, 'υ': `$\upsilon$`,
	'φ': `$\varphi$`, 'χ': `$\chi$`, 'ψ': `$\psi$`, 'ω': `$\omega$`,
	'Γ': `$\Gamma$`, 'Δ': `$\Delta$`, 'Θ': `$\Theta$`, 'Λ': `$\Lambda$`, 'Ξ': `$\Xi$`, 'Π': `$\Pi$`, 'Σ': `$\Sigma$`,
	'Υ': `$\Upsilon$`, 'Φ': `$\Phi$`, 'Ψ': `$\Psi$`, 'Ω': `$\Omega$`,
}

// latexAccents holds the command for each combining accent.
var latexAccents = map[rune]string{
	0x300: "`", 0x301: `'`, 0x302: `^`, 0x303: `~`, 0x304: `=`, 0x306: `u`, 0x307: `.`,
	0x308: `"`, 0x30a: `r`, 0x30b: `H`, 0x30c: `v`, 0x323: `d`, 0x327: `c`,
}

// latexText returns ASCII source that prints the text. A character that the default fonts
// cannot print appears as its code point.
func latexText(text string) string {
	var out strings.Builder
	previous := rune(0)
	for _, r := range norm.NFC.String(phrase.Clean(text)) {
		if r == previous && (r == '-' || r == '\'') {
			out.WriteString("{}") // no ligature, so that --flag keeps both hyphens
		}
		previous = r
		if symbol, ok := latexSymbols[r]; ok {
			out.WriteString(symbol)
		} else if r <= unicode.MaxASCII {
			out.WriteRune(r)
		} else if parts := []rune(norm.NFD.String(string(r))); len(parts) == 2 && parts[0] <= 'z' && latexAccents[parts[1]] != "" {
			fmt.Fprintf(&out, `\%s{%c}`, latexAccents[parts[1]], parts[0])
		} else {
			fmt.Fprintf(&out, "{[}%U{]}", r)
		}
	}
	return out.String()
}
