package io.tenon.connect.jdbc.source;

import org.jspecify.annotations.Nullable;

/**
 * A table's topic.
 *
 * @param storedName what follows the prefix, or null if that is the table's bare name
 */
record TableTopic(String name, @Nullable String storedName) {}
