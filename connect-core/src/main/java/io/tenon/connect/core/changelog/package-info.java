/**
 * Keeps a changelog right through filters, joins and new keys: what a change event tells of the
 * former row, and which events a step makes of it.
 */
@NullMarked
package io.tenon.connect.core.changelog;

import org.jspecify.annotations.NullMarked;
