/** Runs a script's fragments on Kafka Streams. Only this package uses the relocated classes. */
@NullMarked
package io.tenon.connect.sql.streams;

import org.jspecify.annotations.NullMarked;
