/**
 * SqlConnector. A script becomes a syntax tree and a logical plan in the module {@code sql}. Here
 * the plan is cut into fragments ({@code physical}), each fragment gets its operators ({@code
 * runtime}), and Kafka Streams runs them as one topology ({@code streams}).
 */
@NullMarked
package io.tenon.connect.sql;

import org.jspecify.annotations.NullMarked;
