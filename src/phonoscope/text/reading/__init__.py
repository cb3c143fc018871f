"""What a voice reads: sentences, pauses, and words in letters or in IPA."""
