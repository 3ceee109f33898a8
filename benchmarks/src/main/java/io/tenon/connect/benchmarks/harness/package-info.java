/** Runs the candidates of a comparison in rotation, and reports their speeds. */
@NullMarked
package io.tenon.connect.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
