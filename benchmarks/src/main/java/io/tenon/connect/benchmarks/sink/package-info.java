/** The comparisons of sinks. */
@NullMarked
package io.tenon.connect.benchmarks.sink;

import org.jspecify.annotations.NullMarked;
