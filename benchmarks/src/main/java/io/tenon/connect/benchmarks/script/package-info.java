/** Aggregates in a script, beside the same aggregates in the DSL of Kafka Streams. */
@NullMarked
package io.tenon.connect.benchmarks.script;

import org.jspecify.annotations.NullMarked;
