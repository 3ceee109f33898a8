/** Queries of the Nexmark benchmark, over the events of an auction site. */
@NullMarked
package io.tenon.connect.benchmarks.script.nexmark;

import org.jspecify.annotations.NullMarked;
