package io.tenon.connect.sql.tree;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code SELECT items [FROM from] [WHERE where] [PARTITION BY partitionBy]}. */
public record SelectStatement(
    NodeLocation location,
    List<SelectItem> items,
    @Nullable TableReference from,
    @Nullable Expression where,
    List<Expression> partitionBy)
    implements Node {
  public SelectStatement {
    items = List.copyOf(items);
    partitionBy = List.copyOf(partitionBy);
  }
}
