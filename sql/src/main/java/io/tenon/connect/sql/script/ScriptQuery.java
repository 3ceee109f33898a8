package io.tenon.connect.sql.script;

import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.NodeLocation;
import io.tenon.connect.sql.tree.SelectItem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT in a script.
 *
 * @param joins what is joined to {@code from}, in order
 * @param groupBy null without the clause, and empty for {@code GROUP BY ()}
 * @param emitFinal where {@code EMIT FINAL} is, or null if the query emits its changes
 */
public record ScriptQuery(
    NodeLocation location,
    List<SelectItem> items,
    FromItem from,
    List<JoinClause> joins,
    @Nullable WindowClause window,
    @Nullable Expression where,
    @Nullable List<Expression> groupBy,
    List<Expression> partitionBy,
    @Nullable Expression having,
    @Nullable NodeLocation emitFinal) {}
