/**
 * What a sink task has to know and Connect's API does not tell: the task's consumer, and the fate
 * of its dead letters. Both are reached through private fields of the worker. No field is ever set.
 */
@NullMarked
package io.tenon.connect.core.worker;

import org.jspecify.annotations.NullMarked;
