package io.tenon.connect.sql.script;

import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.NodeLocation;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One JOIN of a query.
 *
 * @param asOf the expression after {@code FOR SYSTEM_TIME AS OF}
 * @param within none, one or two durations, as they are written after {@code WITHIN}
 */
public record JoinClause(
    NodeLocation location,
    JoinKind type,
    FromItem item,
    @Nullable Expression asOf,
    List<Duration> within,
    @Nullable Duration grace,
    Expression on) {}
