package io.tenon.connect.core.offset;

import org.jspecify.annotations.Nullable;

/**
 * A request to take an owned partition over again, at another offset.
 *
 * @param truncate the state to commit with the offset
 * @param version the last version from {@link RecordVersions}, which later records must exceed
 * @param restartsStore whether the database must forget how far the partition has been written
 */
public record Rewind(
    long offset, @Nullable TruncateState truncate, long version, boolean restartsStore) {}
