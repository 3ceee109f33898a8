/**
 * What a script keeps in its Kafka cluster: its topics, its consumer group and its stored plan.
 * This package checks them at submission, creates them at the first start, and deletes them on a
 * reset. It uses the worker's own Kafka clients.
 */
@NullMarked
package io.tenon.connect.sql.deployment;

import org.jspecify.annotations.NullMarked;
