"""From a harness's payload to its answer: which hooks apply, running them, and combining what they say."""
