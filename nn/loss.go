package nn

import "math"

// tally sums up how the network did on some training samples, each just before it learnt from them.
type tally struct {
	loss  float64
	wrong int
}

// crossEntropy replaces logits, which are classes × samples, by the gradient of the batch's mean loss.
func crossEntropy(logits []float64, labels, batch []int) (sum tally) {
	n := len(batch)
	for s, index := range batch {
		top, truth := logits[s], logits[labels[index]*n+s]
		for i := s; i < len(logits); i += n {
			top = max(top, logits[i])
		}
		var total float64
		for i := s; i < len(logits); i += n {
			logits[i] = flushed(math.Exp(logits[i] - top))
			total += logits[i]
		}
		sum.loss += math.Log(total) + (top - truth)
		if truth < top {
			sum.wrong++
		}
		logits[labels[index]*n+s] -= total
		factor := 1 / (total * float64(n))
		for i := s; i < len(logits); i += n {
			logits[i] *= factor
		}
	}
	return sum
}

// negligible is the size below which a number is rounded to zero, before it turns subnormal and arithmetic slow.
const negligible = 1e-150

func flushed(x float64) float64 {
	if math.Abs(x) < negligible {
		return 0
	}
	return x
}
