// The value of a converter's `schema` option: one type, or a list of columns.
grammar Declarations;

options { caseInsensitive = true; superClass = AbstractTypeParser; }

import Types;

bareType : type[0] { expecting("the end"); } EOF ;

columnList
@init { expecting("a name"); }
  : '(' columns["a comma or )"] ')' { expecting("a comma or the end"); } EOF
  | columns["a comma or the end"] EOF
  ;

// The argument describes what may follow a column.
columns[String follower]
locals [java.util.Set<String> names = new java.util.HashSet<>()]
  : column[$names, $follower] (',' column[$names, $follower])*
  ;

column[java.util.Set<String> names, String follower]
  : fieldName[$names] type[1] { expecting($follower); }
    ( (PRIMARY { expecting("KEY"); })? KEY
    | header=HEADERS
    | header=HEADER { expecting("("); } '(' { expecting(")"); } ~')'* ')'
    )? { expecting($follower); }
  ;

HEADER : 'HEADER' ;
HEADERS : 'HEADERS' ;
KEY : 'KEY' ;
PRIMARY : 'PRIMARY' ;
