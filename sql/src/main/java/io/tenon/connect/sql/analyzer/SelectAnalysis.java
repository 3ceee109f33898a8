package io.tenon.connect.sql.analyzer;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT that has passed analysis.
 *
 * @param relationNames the name and the alias in FROM
 * @param keyParts the expressions of PARTITION BY, with the names that they have in the new key
 */
public record SelectAnalysis(
    List<String> relationNames,
    List<OutputColumn> items,
    @Nullable ExpressionAnalysis where,
    List<OutputColumn> keyParts) {
  public boolean explodes() {
    return items.stream().anyMatch(item -> item.analysis().explodes());
  }
}
