graph [ # note
 node [ id 7 label "b &amp; &#99;" graphics [ x 9 ] ]
 node [ id 3 label "a" ]
 edge [ source 7 target 3 value 2 ] ]
