"""Work that shares distinctive text or code with other work. It never changes a mark."""
