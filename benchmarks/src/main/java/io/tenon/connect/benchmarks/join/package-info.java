/** The comparisons of joins. */
@NullMarked
package io.tenon.connect.benchmarks.join;

import org.jspecify.annotations.NullMarked;
