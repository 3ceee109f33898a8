/**
 * The operators that run a fragment on one partition. They know nothing of Kafka Streams, which
 * they reach through a {@link io.tenon.connect.sql.runtime.FragmentContext}. One thread uses them.
 */
@NullMarked
package io.tenon.connect.sql.runtime;

import org.jspecify.annotations.NullMarked;
