/**
 * The clients with which a plugin reaches a Kafka cluster itself, and the classification of their
 * failures.
 */
@NullMarked
package io.tenon.connect.core.cluster;

import org.jspecify.annotations.NullMarked;
