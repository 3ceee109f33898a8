/** Aggregates, windows and joins in a script, beside the same work in other stream processors. */
@NullMarked
package io.tenon.connect.benchmarks.script;

import org.jspecify.annotations.NullMarked;
