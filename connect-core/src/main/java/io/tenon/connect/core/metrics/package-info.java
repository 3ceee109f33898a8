/** The metrics that a plugin publishes over JMX. */
@NullMarked
package io.tenon.connect.core.metrics;

import org.jspecify.annotations.NullMarked;
