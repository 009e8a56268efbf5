graph [
  nx_embed_builder "knn_graph"
  nx_embed_k 4
  nx_embed_automatic 0
  nx_embed_mutual 1
  nx_embed_connect 1
  nx_embed_approximate 0
  nx_embed_metric "cityblock"
  nx_embed_checksum "0x8b4f3f28e36619fd"
  nx_embed_format 2
  node [
    id 0
    label "0"
  ]
  node [
    id 1
    label "1"
  ]
  node [
    id 2
    label "2"
  ]
  node [
    id 3
    label "3"
  ]
  node [
    id 4
    label "4"
  ]
  node [
    id 5
    label "5"
  ]
  node [
    id 6
    label "6"
  ]
  node [
    id 7
    label "7"
  ]
  node [
    id 8
    label "8"
  ]
  node [
    id 9
    label "9"
  ]
  node [
    id 10
    label "10"
  ]
  node [
    id 11
    label "11"
  ]
  node [
    id 12
    label "12"
  ]
  node [
    id 13
    label "13"
  ]
  node [
    id 14
    label "14"
  ]
  node [
    id 15
    label "15"
  ]
  node [
    id 16
    label "16"
  ]
  node [
    id 17
    label "17"
  ]
  node [
    id 18
    label "18"
  ]
  node [
    id 19
    label "19"
  ]
  node [
    id 20
    label "20"
  ]
  node [
    id 21
    label "21"
  ]
  node [
    id 22
    label "22"
  ]
  node [
    id 23
    label "23"
  ]
  node [
    id 24
    label "24"
  ]
  node [
    id 25
    label "25"
  ]
  node [
    id 26
    label "26"
  ]
  node [
    id 27
    label "27"
  ]
  node [
    id 28
    label "28"
  ]
  node [
    id 29
    label "29"
  ]
  node [
    id 30
    label "30"
  ]
  node [
    id 31
    label "31"
  ]
  node [
    id 32
    label "32"
  ]
  node [
    id 33
    label "33"
  ]
  node [
    id 34
    label "34"
  ]
  node [
    id 35
    label "35"
  ]
  node [
    id 36
    label "36"
  ]
  node [
    id 37
    label "37"
  ]
  node [
    id 38
    label "38"
  ]
  node [
    id 39
    label "39"
  ]
  edge [
    source 0
    target 12
    length 0.5117828070710352
  ]
  edge [
    source 0
    target 16
    length 0.4859506735869801
  ]
  edge [
    source 0
    target 37
    length 0.388336251280742
  ]
  edge [
    source 1
    target 17
    length 0.47078003022385906
  ]
  edge [
    source 1
    target 22
    length 0.5208255572392815
  ]
  edge [
    source 1
    target 29
    length 0.5052835352799737
  ]
  edge [
    source 1
    target 38
    length 0.3797858243281533
  ]
  edge [
    source 2
    target 14
    length 0.5105797956078194
  ]
  edge [
    source 2
    target 18
    length 0.48333623099656897
  ]
  edge [
    source 2
    target 30
    length 0.5206930264688155
  ]
  edge [
    source 2
    target 39
    length 0.3928231918703332
  ]
  edge [
    source 3
    target 15
    length 0.5167786256389538
  ]
  edge [
    source 3
    target 19
    length 0.4920174429946427
  ]
  edge [
    source 3
    target 31
    length 0.5379508731949457
  ]
  edge [
    source 4
    target 16
    length 0.51248979146146
  ]
  edge [
    source 4
    target 20
    length 0.4868629754879041
  ]
  edge [
    source 4
    target 25
    length 0.5316512566892159
  ]
  edge [
    source 4
    target 32
    length 0.5319328761598631
  ]
  edge [
    source 5
    target 17
    length 0.5012635133611073
  ]
  edge [
    source 5
    target 21
    length 0.47213960456224174
  ]
  edge [
    source 5
    target 26
    length 0.5183255879320103
  ]
  edge [
    source 5
    target 33
    length 0.507620625760746
  ]
  edge [
    source 6
    target 18
    length 0.5097688965716499
  ]
  edge [
    source 6
    target 27
    length 0.5448674518692154
  ]
  edge [
    source 6
    target 34
    length 0.5186541202673663
  ]
  edge [
    source 7
    target 11
    length 0.6230441412877878
  ]
  edge [
    source 7
    target 19
    length 0.5165993306123713
  ]
  edge [
    source 7
    target 23
    length 0.4917393362075756
  ]
  edge [
    source 7
    target 35
    length 0.5372639208081628
  ]
  edge [
    source 8
    target 24
    length 0.48771415562271775
  ]
  edge [
    source 8
    target 29
    length 0.5338281292547807
  ]
  edge [
    source 8
    target 36
    length 0.5332463366700604
  ]
  edge [
    source 9
    target 21
    length 0.5022806355634452
  ]
  edge [
    source 9
    target 25
    length 0.4734884849207863
  ]
  edge [
    source 9
    target 30
    length 0.5157950990556253
  ]
  edge [
    source 9
    target 37
    length 0.5099270522037418
  ]
  edge [
    source 10
    target 22
    length 0.508922583217822
  ]
  edge [
    source 10
    target 26
    length 0.4810826164623409
  ]
  edge [
    source 10
    target 31
    length 0.5432911812874525
  ]
  edge [
    source 11
    target 23
    length 0.5163612269197878
  ]
  edge [
    source 11
    target 27
    length 0.49138340603915
  ]
  edge [
    source 11
    target 39
    length 0.5364447756131165
  ]
  edge [
    source 12
    target 24
    length 0.5137672917404019
  ]
  edge [
    source 12
    target 28
    length 0.4885012986855019
  ]
  edge [
    source 12
    target 33
    length 0.5359213857935707
  ]
  edge [
    source 13
    target 25
    length 0.5032879908645673
  ]
  edge [
    source 13
    target 34
    length 0.5132427575759514
  ]
  edge [
    source 14
    target 26
    length 0.5080437541834113
  ]
  edge [
    source 14
    target 30
    length 0.47989185486100316
  ]
  edge [
    source 14
    target 35
    length 0.54159888357089
  ]
  edge [
    source 15
    target 31
    length 0.4909508715559918
  ]
  edge [
    source 16
    target 28
    length 0.5143334321695543
  ]
  edge [
    source 16
    target 32
    length 0.4892217086983958
  ]
  edge [
    source 17
    target 29
    length 0.5042821290561164
  ]
  edge [
    source 17
    target 33
    length 0.4761357363996386
  ]
  edge [
    source 18
    target 30
    length 0.5071354194722493
  ]
  edge [
    source 18
    target 34
    length 0.47866384769570924
  ]
  edge [
    source 19
    target 31
    length 0.5157120542003065
  ]
  edge [
    source 19
    target 35
    length 0.49044321419579145
  ]
  edge [
    source 20
    target 32
    length 0.5148485246719553
  ]
  edge [
    source 21
    target 33
    length 0.5052596451985023
  ]
  edge [
    source 21
    target 37
    length 0.47742504064030367
  ]
  edge [
    source 22
    target 38
    length 0.47740280091112713
  ]
  edge [
    source 23
    target 35
    length 0.5153032086005871
  ]
  edge [
    source 23
    target 39
    length 0.48986217269333576
  ]
  edge [
    source 24
    target 28
    length 0.6224000389451
  ]
  edge [
    source 24
    target 36
    length 0.5153108050473425
  ]
  edge [
    source 25
    target 37
    length 0.5062171912829554
  ]
  edge [
    source 26
    target 38
    length 0.5052427676666118
  ]
  edge [
    source 27
    target 39
    length 0.5148399935739629
  ]
]
