/**
 * What a sink task needs and Connect's API does not offer: the task's consumer, its converters and
 * transforms, and whether its dead letters were delivered. These are read from private fields of
 * the worker. No field is ever set.
 */
@NullMarked
package io.tenon.connect.core.worker;

import org.jspecify.annotations.NullMarked;
