/** Measures the built archive beside its peers, on one machine and in one run. */
@NullMarked
package io.tenon.connect.benchmarks;

import org.jspecify.annotations.NullMarked;
