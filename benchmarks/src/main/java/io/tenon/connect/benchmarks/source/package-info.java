/** The comparison of sources. */
@NullMarked
package io.tenon.connect.benchmarks.source;

import org.jspecify.annotations.NullMarked;
