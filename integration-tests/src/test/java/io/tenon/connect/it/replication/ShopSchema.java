package io.tenon.connect.it.replication;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tables of a shop, which are the same in a source and in its JDBC targets. */
final class ShopSchema {
  /** In an order in which each table's required parents come first. */
  static final List<String> TABLES =
      List.of("customers", "products", "orders", "order_items", "carts", "visits");

  /** Emptying any other table would empty most of the shop. */
  static final List<String> TRUNCATED = List.of("products", "order_items", "carts", "visits");

  /** The value of {@code column.renames}, given what a sink puts before the name of each table. */
  static String renames(String prefix) {
    return prefix + "customers.tier=segment";
  }

  /**
   * Customers refer to one another, and form a cycle with their orders. The columns that migrations
   * drop are followed by others, since a new last column could be the old one under another name.
   */
  private static final String DDL =
      """
      CREATE TABLE customers (id int PRIMARY KEY, email varchar(40) NOT NULL UNIQUE,
        tier varchar(20) NOT NULL DEFAULT 'basic', fax varchar(20) NOT NULL, referrer_id int,
        last_order_id int, notes text,
        FOREIGN KEY (referrer_id) REFERENCES customers (id) ON DELETE SET NULL);
      CREATE TABLE products (id int PRIMARY KEY, name varchar(20) NOT NULL,
        price numeric(10,2) NOT NULL, stock int NOT NULL, description text NOT NULL);
      CREATE TABLE orders (id int PRIMARY KEY, customer_id int NOT NULL, coupon int,
        status varchar(20) NOT NULL, placed %s(3) NOT NULL, terms text,
        FOREIGN KEY (customer_id) REFERENCES customers (id));
      CREATE TABLE order_items (order_id int, line int, product_id int NOT NULL,
        quantity int NOT NULL, PRIMARY KEY (order_id, line),
        FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE ON UPDATE CASCADE,
        FOREIGN KEY (product_id) REFERENCES products (id) ON UPDATE CASCADE);
      CREATE TABLE carts (id int PRIMARY KEY, customer_id int NOT NULL, items int NOT NULL,
        FOREIGN KEY (customer_id) REFERENCES customers (id) ON DELETE CASCADE ON UPDATE CASCADE);
      CREATE TABLE visits (hits int NOT NULL, agent int, page varchar(20));
      ALTER TABLE customers ADD FOREIGN KEY (last_order_id) REFERENCES orders (id)
      """;

  /** One migration, as each kind of source spells it. */
  record Migration(String table, String postgres, String mySql) {
    Migration(String table, String both) {
      this(table, both, both);
    }
  }

  static final List<Migration> MIGRATIONS =
      List.of(
          new Migration("orders", "ADD channel varchar(20) NOT NULL DEFAULT 'web'"),
          new Migration("order_items", "ADD discount int NOT NULL DEFAULT 7"),
          new Migration("customers", "ADD nickname varchar(20)"),
          new Migration("visits", "ADD weight int NOT NULL DEFAULT 1"),
          new Migration("products", "ALTER stock TYPE bigint", "MODIFY stock bigint NOT NULL"),
          new Migration("visits", "ALTER hits TYPE bigint", "MODIFY hits bigint NOT NULL"),
          new Migration(
              "products", "ALTER price TYPE numeric(16,4)", "MODIFY price numeric(16,4) NOT NULL"),
          new Migration(
              "orders", "ALTER status TYPE varchar(60)", "MODIFY status varchar(60) NOT NULL"),
          new Migration("products", "ALTER name DROP NOT NULL", "MODIFY name varchar(20) NULL"),
          new Migration("carts", "ALTER items DROP NOT NULL", "MODIFY items int NULL"),
          new Migration("customers", "DROP fax"),
          new Migration("orders", "DROP coupon"),
          new Migration("visits", "DROP agent"),
          new Migration("customers", "RENAME COLUMN tier TO segment"));

  private ShopSchema() {}

  static String ddl(boolean postgres) {
    return DDL.formatted(postgres ? "timestamp" : "datetime");
  }

  /** The columns that pick out a row. The visits have no key, so several may share a page. */
  static List<String> keyOf(String table) {
    return switch (table) {
      case "order_items" -> List.of("order_id", "line");
      case "visits" -> List.of("page");
      default -> List.of("id");
    };
  }

  /** The table that a column refers to, or null. */
  static @Nullable String parentOf(String column) {
    return switch (column) {
      case "customer_id", "referrer_id" -> "customers";
      case "order_id", "last_order_id" -> "orders";
      case "product_id" -> "products";
      default -> null;
    };
  }
}
