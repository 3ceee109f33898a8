/** Runs the sides of a comparison in turn, and reports their speeds. */
@NullMarked
package io.tenon.connect.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
