package io.tenon.connect.sql.script;

import io.tenon.connect.sql.tree.NodeLocation;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The WINDOW of a query. A null was not stated.
 *
 * @param size the gap, for a session
 */
public record WindowClause(
    NodeLocation location,
    WindowKind kind,
    Duration size,
    @Nullable Duration advance,
    @Nullable Duration grace,
    @Nullable Duration retention) {}
