package io.tenon.connect.sql.script;

import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.NodeLocation;
import io.tenon.connect.sql.tree.SelectItem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT in a script.
 *
 * @param groupBy null without the clause, and empty for {@code GROUP BY ()}
 */
public record ScriptQuery(
    NodeLocation location,
    List<SelectItem> items,
    FromItem from,
    @Nullable Expression where,
    @Nullable List<Expression> groupBy,
    List<Expression> partitionBy,
    @Nullable Expression having) {}
