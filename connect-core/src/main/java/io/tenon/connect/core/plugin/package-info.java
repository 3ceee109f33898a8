/** What any plugin needs from its surroundings: its version, options, metrics and shared state. */
@NullMarked
package io.tenon.connect.core.plugin;

import org.jspecify.annotations.NullMarked;
