/** The broker, Connect workers and the schema registry. */
@NullMarked
package io.tenon.connect.localstack.kafka;

import org.jspecify.annotations.NullMarked;
